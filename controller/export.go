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

func (a *api) getExport(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	by := c.text("by")
	if by != "" && by != "league" {
		c.refuse(ranking.InvalidField("by", "must be league"))
	}
	fileType := export.FileType{
		Format: export.Format(cmp.Or(c.text("format"), "csv")), BOM: c.flag("bom"), ByLeague: by != "", Tier: c.tier(),
	}
	if c.invalid != nil {
		return c.invalid
	}
	contentType, extension := fileType.Names()
	return c.download(contentType, q.ContestID+extension, func(out io.Writer) error {
		return a.service.Exporter.Export(c.ctx, q, fileType, out)
	})
}

// download writes a reply to a file and sends that, so that a slow client holds no snapshot open.
func (c *exchange) download(contentType, fileName string, write func(io.Writer) error) error {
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
		err = errors.Join(write(zipper), zipper.Close())
	} else {
		err = write(out)
	}
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}

	setTraceHeaders(c)
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	c.Writer.Header()["Vary"] = varyByEncoding
	c.Header("Content-Type", contentType)
	c.Header("Content-Disposition", `attachment; filename="`+fileName+`"`)
	c.Header("Content-Length", strconv.FormatInt(size, 10))
	c.Header("Cache-Control", "no-store")
	_, err = io.Copy(pace(c, stallTimeout), io.NewSectionReader(file, 0, size))
	return err
}
