// Floor serves one fixed body from a bare Gin handler. It costs what HTTP alone
// costs on this machine, so benchmarks give their rates as shares of its rate.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/gin-gonic/gin"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8081", "address to listen on")
	bodyFile := flag.String("body", "", "file that holds the body to serve")
	flag.Parse()

	body, err := os.ReadFile(*bodyFile)
	if err != nil {
		log.Fatal(err)
	}

	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.GET("/contests/:id/leaderboard", func(c *gin.Context) {
		c.Data(http.StatusOK, "application/json", body)
	})

	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on %s", listener.Addr())
	log.Fatal(router.RunListener(listener))
}
