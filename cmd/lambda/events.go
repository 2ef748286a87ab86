package main

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-lambda-go/events"
	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

// stepMargin is how long before the function's deadline the last step of a job may start. A function with
// less than twice that left keeps half of its time instead.
const stepMargin = 15 * time.Second

// Invoke tells the kinds of event apart by their fields.
func (f *function) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var event struct {
		Version, RawPath, HTTPMethod string
		RequestContext               struct {
			DomainName string
			ELB        *struct{}
		}
		Records    []struct{ EventSource string }
		DetailType string `json:"detail-type"`
	}
	switch err := json.Unmarshal(payload, &event); {
	case err != nil:
	case event.RequestContext.ELB != nil:
		return nil, errLoadBalancer
	case event.RawPath != "" && isFunctionURL(event.RequestContext.DomainName):
		return handleAs(ctx, payload, f.serveFunctionURL)
	case event.HTTPMethod != "" && event.Version == "": // An HTTP API gives this format the version 1.0.
		return handleAs(ctx, payload, f.serveRESTAPI)
	case event.RawPath != "", event.HTTPMethod != "":
		return nil, errHTTPAPI
	case len(event.Records) > 0 && event.Records[0].EventSource == "aws:sqs":
		return handleAs(ctx, payload, f.countMessages)
	case event.DetailType == "Scheduled Event":
		return []byte("{}"), f.runJobs(ctx)
	}
	return nil, errors.New(
		`the event is not from a function URL, a REST API or SQS, and has no "detail-type": "Scheduled Event"`)
}

func handleAs[Event, Reply any](
	ctx context.Context, payload []byte, handle func(context.Context, Event) (Reply, error),
) ([]byte, error) {
	var event Event
	if err := json.Unmarshal(payload, &event); err != nil {
		return nil, err
	}
	reply, err := handle(ctx, event)
	if err != nil {
		return nil, err
	}
	return json.Marshal(reply)
}

// countMessages reports each message that has not counted as a failure. SQS delivers
// those again, and in the end moves them to the queue's own dead letters.
func (f *function) countMessages(ctx context.Context, batch events.SQSEvent) (events.SQSEventResponse, error) {
	reply := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
	fail := func(messageID string, err error) {
		reply.BatchItemFailures = append(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: messageID})
		f.log.Warn("a message has not counted",
			"message_id", messageID, "may_pass", ingest.IsTransient(err), "error", err)
	}
	var scores []ingest.Score
	var messageIDs []string
	for _, message := range batch.Records {
		// A redrive of dead letters gives a message a new id and time, so neither can stand in for its own.
		record := ingest.Record{Body: []byte(message.Body)}
		if score, err := ingest.Parse(record, f.contestID); err != nil {
			fail(message.MessageId, err)
		} else {
			scores = append(scores, score)
			messageIDs = append(messageIDs, message.MessageId)
		}
	}
	for i, outcome := range f.service.Records.Count(ctx, scores) {
		if outcome.Err != nil {
			fail(messageIDs[i], outcome.Err)
		}
	}
	return reply, nil
}

// runJobs works on the jobs until shortly before the function's deadline. The next scheduled event goes on
// from there.
func (f *function) runJobs(ctx context.Context) error {
	deadline, _ := ctx.Deadline() // Lambda always sets one.
	left := time.Until(deadline)
	ctx, cancel := context.WithTimeout(ctx, left-min(stepMargin, left/2))
	defer cancel()
	return f.service.Jobs.CatchUp(ctx)
}
