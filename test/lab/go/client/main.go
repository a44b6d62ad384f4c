// Calls each URL in its arguments once a second with the usual Go library, and logs the outcome.
// Variables in a URL are expanded. It serves port 8080 whatever happens, so its pod stays Ready.
package main

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"time"

	_ "github.com/lib/pq"
	"github.com/redis/go-redis/v9"
)

func call(ctx context.Context, address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	switch parsed.Scheme {
	case "postgres", "postgresql":
		db, err := sql.Open("postgres", address)
		if err != nil {
			return err
		}
		defer db.Close()
		_, err = db.ExecContext(ctx, "select 1")
		return err
	case "redis", "rediss":
		options, err := redis.ParseURL(address)
		if err != nil {
			return err
		}
		client := redis.NewClient(options)
		defer client.Close()
		return client.Set(ctx, "visit", time.Now().String(), 0).Err()
	}
	response, err := (&http.Client{Timeout: 2 * time.Second}).Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 400 {
		return errors.New("GET " + parsed.Redacted() + ": " + response.Status)
	}
	return nil
}

func main() {
	// lib/pq ignores the context while it connects. A call made before kube-proxy knows the Service would hang for two minutes.
	os.Setenv("PGCONNECT_TIMEOUT", "2")
	if os.Getenv("LOG_FORMAT") == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	}
	go func() {
		log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	}()
	for range time.Tick(time.Second) {
		for _, address := range os.Args[1:] {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			if err := call(ctx, os.ExpandEnv(address)); err != nil {
				slog.Error("call failed", "err", err)
			} else {
				slog.Info("call succeeded")
			}
			cancel()
		}
	}
}
