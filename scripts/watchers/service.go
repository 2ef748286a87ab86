package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	leaderID = "pacer"
	// leaderStart is above any seeded score.
	leaderStart = 1_000_000_000
)

var client = &http.Client{Timeout: patience}

// A service is the instance under test.
type service struct{ url, contest, key string }

func (s service) contestPath() string { return "/contests/" + s.contest }

func (s service) call(method, path, body string) (string, error) {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	reply, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s answered %d: %s", method, path, reply.StatusCode, text)
	}
	return string(text), err
}

func (s service) resetLeader() error {
	if _, err := s.call(http.MethodDelete, s.contestPath()+"/leaderboard/"+leaderID, ""); err != nil {
		return err
	}
	return s.addToLeader(leaderStart)
}

func (s service) addToLeader(points int) error {
	_, err := s.call(http.MethodPost, s.contestPath()+"/scores", fmt.Sprintf(`{"user_id":%q,"score":%d}`, leaderID, points))
	return err
}
