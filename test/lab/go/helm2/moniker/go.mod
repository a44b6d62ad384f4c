module github.com/technosophos/moniker
