package servers

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// LambdaProgram is the name that AWS's Runtime Interface Emulator has on PATH.
const LambdaProgram = "aws-lambda-rie"

// LambdaPath is where the emulator takes events.
const LambdaPath = "/2015-03-31/functions/function/invocations"

// Lambda returns an emulator, not yet started, that starts a function at its first event.
// It would listen on every address if it were not given both of its own.
func Lambda(dir string, runtimePort int, env []string, function ...string) *Server {
	s := &Server{Log: filepath.Join(dir, "lambda.log")}
	s.Command = func() *exec.Cmd {
		cmd := exec.Command(LambdaProgram, append([]string{
			"--runtime-interface-emulator-address", s.Addr(), "--runtime-api-address", net.JoinHostPort(Loopback, strconv.Itoa(runtimePort)),
		}, function...)...)
		cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, env...)
		return cmd
	}
	s.Probe = s.Listens
	return s
}

// Listens is a Probe for a server that has nothing to say before it is asked.
func (s *Server) Listens(ctx context.Context, _ int) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr())
	if err != nil {
		return err
	}
	return conn.Close()
}
