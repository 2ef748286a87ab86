package controller

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/scratch"
)

const (
	// maxDownloads bounds the files that wait on disk for their clients.
	maxDownloads    = 32
	downloadTimeout = 10 * time.Minute
)

// getExport writes the standing to a file and sends that, so that a slow
// download holds no snapshot open.
func (a *api) getExport(c *gin.Context) error {
	p := readParams(c)
	q, format := a.boardQuery(p, p.contestID(), nil), service.ExportFormat(cmp.Or(p.text("format"), "csv"))
	if p.err != nil {
		return p.err
	}
	defer a.downloads.Add(-1)
	if a.downloads.Add(1) > maxDownloads {
		return ranking.Busy.Errorf("too_many_exports", "%d downloads are under way; try again shortly", maxDownloads)
	}
	file, err := scratch.New()
	if err != nil {
		return err
	}
	defer file.Close()

	zipped := acceptsGzip(c)
	if zipped {
		zipper := gzip.NewWriter(file)
		err = errors.Join(a.service.Export(c.Request.Context(), q, format, zipper), zipper.Close())
	} else {
		err = a.service.Export(c.Request.Context(), q, format, file)
	}
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}

	contentType, extension := "text/csv; charset=utf-8", ".csv"
	if format == service.CTFtime {
		contentType, extension = "application/json", ".json"
	}
	setTraceHeaders(c)
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	c.Writer.Header()["Vary"] = varyByEncoding
	c.Header("Content-Type", contentType)
	c.Header("Content-Disposition", `attachment; filename="`+q.ContestID+extension+`"`)
	c.Header("Content-Length", strconv.FormatInt(size, 10))
	c.Header("Cache-Control", "no-store")
	if err := http.NewResponseController(c.Writer).SetWriteDeadline(time.Now().Add(downloadTimeout)); err != nil {
		return err
	}
	_, err = io.Copy(c.Writer, io.NewSectionReader(file, 0, size))
	return err
}
