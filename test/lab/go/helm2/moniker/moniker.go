// Package moniker stands in for the module of that name, which module proxies do not all serve.
// Tiller uses it only to name a release that was given no name.
package moniker

type Namer interface{ NameSep(separator string) string }

type namer struct{}

func New() Namer { return namer{} }

func (namer) NameSep(separator string) string { return "unnamed" + separator + "release" }
