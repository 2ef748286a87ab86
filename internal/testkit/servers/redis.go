package servers

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// RedisProgram is the name that Redis has on PATH.
const RedisProgram = "redis-server"

// Redis returns a Redis, not yet started, that works in dir and saves nothing
// by itself. The arguments come first, where a configuration file must be.
func Redis(dir string, args ...string) *Server {
	s := &Server{Log: filepath.Join(dir, "redis.log")}
	s.Command = func() *exec.Cmd {
		return exec.Command(RedisProgram, append(slices.Clip(args), "--bind", Loopback, "--port", strconv.Itoa(s.Port), "--dir", dir, "--save", "")...)
	}
	s.Probe = func(ctx context.Context, pid int) error { return identifyRedis(ctx, s.Addr(), pid) }
	return s
}

// identifyRedis speaks the protocol by hand, because go-redis would log every
// refused connection.
func identifyRedis(ctx context.Context, addr string, pid int) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if _, err := io.WriteString(conn, "INFO server persistence\r\nQUIT\r\n"); err != nil {
		return err
	}
	var ours, loading bool
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		ours = ours || lines.Text() == "process_id:"+strconv.Itoa(pid)
		loading = loading || lines.Text() == "loading:1"
	}
	if !ours || loading {
		return fmt.Errorf("%s is still loading, or is not process %d", addr, pid)
	}
	return nil
}
