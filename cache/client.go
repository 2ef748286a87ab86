package cache

import (
	"crypto/tls"
	"errors"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// The log of go-redis is turned off, since it reports every failed dial. The faultLog reports an outage once.
func init() { logging.Disable() }

// errURL stands in for the messages of go-redis's parsers, which may quote a password.
var errURL = errors.New("the Redis URL must look like redis://[user:password@]host:6379[/database], " +
	"redis+cluster://host:6379[?addr=host:6379] or redis+sentinel://host:26379?master_name=NAME, with rediss for TLS")

// serverNameParameter is our one addition to go-redis's URLs. It gives the name
// that every host's certificate must have, for deployments whose hosts share
// one certificate but are known to each other by their IP addresses.
const serverNameParameter = "tls_server_name"

// newClient turns off go-redis's retries, with which one call to a hanging
// server takes 25 s, and its CLIENT SETINFO, which an ACL would have to allow.
// Each topology has its own parser and its own options.
func newClient(address string) (redis.UniversalClient, error) {
	const noRetries, resp2 = -1, 2
	u, err := url.Parse(address)
	if err != nil {
		return nil, errURL
	}
	scheme, topology, _ := strings.Cut(u.Scheme, "+")
	query := u.Query()
	serverName := query.Get(serverNameParameter)
	query.Del(serverNameParameter)
	u.Scheme = scheme
	u.RawQuery = query.Encode()

	switch topology {
	case "":
		if o, err := redis.ParseURL(u.String()); err == nil {
			o.ContextTimeoutEnabled = true
			o.MaxRetries = noRetries
			o.DialerRetries = 1
			o.DialTimeout = callTimeout
			o.Protocol = resp2
			o.DisableIdentity = true
			setServerName(o.TLSConfig, serverName)
			return redis.NewClient(o), nil
		}
	case "cluster":
		if o, err := redis.ParseClusterURL(u.String()); err == nil {
			o.ContextTimeoutEnabled = true
			o.MaxRetries = noRetries
			o.DialerRetries = 1
			o.DialTimeout = callTimeout
			o.Protocol = resp2
			o.DisableIdentity = true
			setServerName(o.TLSConfig, serverName)
			return redis.NewClusterClient(o), nil
		}
	case "sentinel":
		if o, err := redis.ParseFailoverURL(u.String()); err == nil && o.MasterName != "" {
			o.ContextTimeoutEnabled = true
			o.MaxRetries = noRetries
			o.DialerRetries = 1
			o.DialTimeout = callTimeout
			o.Protocol = resp2
			o.DisableIdentity = true
			setServerName(o.TLSConfig, serverName)
			return redis.NewFailoverClient(o), nil
		}
	}
	return nil, errURL
}

// setServerName replaces the name that go-redis's parsers set, which is the URL's
// first host. With no name, each certificate is checked against the host dialled.
func setServerName(config *tls.Config, name string) {
	if config != nil {
		config.ServerName = name
	}
}
