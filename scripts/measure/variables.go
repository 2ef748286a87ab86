package main

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Make passes its variables on in the environment. An empty one counts as unset.

func envText(name, fallback string) string { return cmp.Or(os.Getenv(name), fallback) }

// envList reads words that are separated by commas or spaces.
func envList(name, fallback string) []string {
	return strings.Fields(strings.ReplaceAll(envText(name, fallback), ",", " "))
}

// envCounts reads a list of whole numbers above 0.
func envCounts(name, fallback string) (counts []int) {
	for _, word := range envList(name, fallback) {
		counts = append(counts, parseAtLeast(1, name, word))
	}
	require(len(counts) > 0, "%s has no number", name)
	return counts
}

// envCount reads a whole number above 0.
func envCount(name string, fallback int) int { return envAtLeast(1, name, fallback) }

func envAtLeast(least int, name string, fallback int) int {
	return parseAtLeast(least, name, envText(name, strconv.Itoa(fallback)))
}

func parseAtLeast(least int, name, text string) int {
	n, err := strconv.Atoi(text)
	require(err == nil && n >= least, "%s must be a whole number of at least %d, not %q", name, least, text)
	return n
}

// envSeconds reads a duration such as 30, 30s or 2m. Wrk takes no fraction of a second.
func envSeconds(name string, fallback int) int {
	text := envText(name, strconv.Itoa(fallback))
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	require(err == nil && d > 0 && d%time.Second == 0, "%s must be a duration such as 30s or 2m, not %q", name, text)
	return int(d.Seconds())
}

// pick returns the choices that OPS names, in their own order and not in that
// of OPS. Without OPS it returns them all.
func pick[T any](choices []T, nameOf func(T) string) []T {
	var names []string
	for _, choice := range choices {
		names = append(names, nameOf(choice))
	}
	wanted := envList("OPS", strings.Join(names, " "))
	for _, name := range wanted {
		require(slices.Contains(names, name), "OPS has %q, but the choices are: %s", name, strings.Join(names, " "))
	}
	return slices.DeleteFunc(slices.Clone(choices), func(choice T) bool {
		return !slices.Contains(wanted, nameOf(choice))
	})
}
