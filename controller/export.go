package controller

import (
	"cmp"
	"errors"
	"io"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/internal/scratch"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/export"
)

// getExport writes the standing to a file and sends that, so that a slow
// download holds no snapshot open.
func (a *api) getExport(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	fileType := export.FileType{Format: export.Format(cmp.Or(c.text("format"), "csv")), BOM: c.flag("bom")}
	if c.invalid != nil {
		return c.invalid
	}
	var ok bool
	c.replyClaim, ok = c.budgets.downloads.For(c.keyed).Claim(nil, 1)
	if !ok {
		return ranking.Busy.Errorf("too_many_exports", "%d downloads are under way; try again shortly", maxDownloads)
	}
	file, err := scratch.New()
	if err != nil {
		return err
	}
	defer file.Close()

	out := &boundedWriter{out: file, buffer: c.buffer}
	zipped := acceptsGzip(c.Request)
	if zipped {
		zipper := newGzipWriter(out)
		err = errors.Join(a.service.Exporter.Export(c.ctx, q, fileType, zipper), zipper.Close())
	} else {
		err = a.service.Exporter.Export(c.ctx, q, fileType, out)
	}
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}

	contentType, extension := fileType.Names()
	setTraceHeaders(c)
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	c.Writer.Header()["Vary"] = varyByEncoding
	c.Header("Content-Type", contentType)
	c.Header("Content-Disposition", `attachment; filename="`+q.ContestID+extension+`"`)
	c.Header("Content-Length", strconv.FormatInt(size, 10))
	c.Header("Cache-Control", "no-store")
	_, err = io.Copy(pace(c, stallTimeout), io.NewSectionReader(file, 0, size))
	return err
}
