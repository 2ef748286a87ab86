package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/gin-gonic/gin"
)

// readFloor measures a bare Gin handler, in a process of its own, that returns
// the top 50 as it now stands. That costs what HTTP alone costs on this machine,
// so the other rates are given as shares of its rate.
func readFloor(t turn) sample {
	path, top := "/contests/"+t.contest.id, t.contest.get("/leaderboard").body
	floor := t.startHTTP("floor", path+"/leaderboard", func(addr string) *exec.Cmd {
		cmd := exec.Command(must(os.Executable()), "floor", addr)
		cmd.Stdin = strings.NewReader(top)
		return cmd
	})
	defer floor.Terminate()
	t.contest.url = "http://" + floor.Addr() + path
	require(t.contest.get("/leaderboard").body == top, "the floor does not return the bytes of the top 50")
	return t.drive("read", "/leaderboard")
}

// serveFloor serves its standard input on the address in its argument.
func serveFloor() {
	require(len(os.Args) == 3, "usage: measure floor ADDRESS <BODY")
	body := must(io.ReadAll(os.Stdin))
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.GET("/contests/:id/leaderboard", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", body) })
	check(router.Run(os.Args[2]))
}
