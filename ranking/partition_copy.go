package ranking

// BeginCopy keeps a new partition from being read or written while its log is copied into it.
func (c *Contest) BeginCopy() {
	c.Upkeep.Seals.Contest, c.Upkeep.Building = true, Building{All: true}
}

// EndCopy gives a partition the settings and seals of the one whose events it has taken.
// A sweep must then build its boards.
func (c *Contest) EndCopy(from *Contest) {
	partitions, own := c.Partitions, c.Upkeep.Partitioning
	c.Settings, c.Upkeep, c.Clock = from.Settings, from.Upkeep, from.Clock
	c.Partitions, c.Upkeep.Partitioning = partitions, own
	c.Upkeep.Building, c.Upkeep.Seals.LastSeq = Building{All: true}, c.Seq // No seal is later than that.
	c.Upkeep.NewGeneration()
}
