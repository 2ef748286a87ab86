package main

import (
	"context"
	"fmt"
)

type migrateCommand struct{ storeFlags }

func (c *migrateCommand) Run(ctx context.Context) error {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("The schema is up to date; %d migrations were applied.\n", s.migrations)
	return s.close()
}
