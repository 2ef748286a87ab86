package cache

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	_ "embed" // for the script
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// checkTimeout is how long a Redis that hangs can delay a start.
const checkTimeout = 2 * time.Second

// checkKey belongs to no contest, because no contest's id begins with a hyphen.
const checkKey = keyPrefix + "{-check}:head"

//go:embed lua/check.lua
var checkSource string

// Check tries every command that the cache needs. It returns an error only if
// Redis cannot work until somebody changes a setting, such as a password or an
// ACL. A fault that may pass, such as Redis being away or full, is only logged.
func (c *Cache) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	// Connecting can time out on a machine that is busy starting, and that says
	// nothing about the settings.
	err := c.tryCommands(ctx)
	for isTimeout(err) && ctx.Err() == nil {
		err = c.tryCommands(ctx)
	}
	if advice := c.adviceFor(err); advice != "" {
		return fmt.Errorf("the cache cannot use this Redis: %w; %s", err, advice)
	}
	c.faults.observe(err)
	return nil
}

func (c *Cache) tryCommands(ctx context.Context) error {
	// SCAN goes first. A full Redis refuses the script but takes SCAN, so the other order
	// would miss an ACL that denies it.
	if err := c.client.Scan(ctx, 0, checkKey, 1).Err(); err != nil {
		return err
	}
	check := redis.NewScript(checkSource)
	keys := []string{checkKey}
	if err := check.Eval(ctx, c.client, keys).Err(); err != nil {
		return err
	}
	return check.EvalSha(ctx, c.client, keys).Err()
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// adviceFor says what to change if an error is one that waiting will not cure,
// and is empty otherwise.
func (c *Cache) adviceFor(err error) string {
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isCluster := c.client.(*redis.ClusterClient)
	switch code := replyCode(err); {
	case wrongName:
		return "if its hosts share a certificate for one name, add " + serverNameParameter + "=NAME to the URL"
	case untrusted:
		return "its certificate must be current, and signed by one of the system's roots"
	case errors.Is(err, redis.Nil):
		return "Sentinel knows no master of this master_name"
	case code == "WRONGPASS", code == "NOAUTH", code == "DENIED":
		return "check the user and the password in the URL"
	case code == "MOVED" && !isCluster:
		return "it is a cluster, so begin the URL with redis+cluster://"
	case code == "NOPERM", code == "ERR" && !redis.IsMaxClientsError(err):
		return "check the URL, that Redis is 7.0 or later, " +
			"and that the user's ACL allows the commands that docs/operations.md lists"
	}
	return ""
}

// replyCode returns the first word of an error that Redis sent, such as NOPERM.
// It is empty for any other error.
func replyCode(err error) string {
	reply, ok := errors.AsType[redis.Error](err)
	if !ok {
		return ""
	}
	code, _, _ := strings.Cut(reply.Error(), " ")
	return code
}
