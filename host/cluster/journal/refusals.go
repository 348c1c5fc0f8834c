package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Codes of the server's errors that the client has no names for.
const (
	accountFull      = 10002
	serverFull       = 10023
	invalidJSON      = 10025
	tooManyStreams   = 10027
	invalidConfig    = 10052
	messageTooLarge  = 10054
	subjectsOverlap  = 10065
	needsPeers       = 10074
	streamSealed     = 10109
	maxBytesRequired = 10113
	noLimitsForTier  = 10120
	atomicDisabled   = 10174
	stepIncomplete   = 10176
	stepTooLarge     = 10199
)

func refusedWith(err error, codes ...jetstream.ErrorCode) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains(codes, refusal.ErrorCode)
	}
	return false
}

// NeedsPeers reports whether a stream could not be made because a lone server cannot keep copies.
func NeedsPeers(err error) bool { return refusedWith(err, needsPeers) }

func isSetupFault(err error) bool {
	return refusedWith(err, invalidJSON, tooManyStreams, invalidConfig, subjectsOverlap, needsPeers, maxBytesRequired, noLimitsForTier,
		jetstream.JSErrCodeJetStreamNotEnabledForAccount)
}

func isUnanswered(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout)
}

// writeError marks what cannot pass, and makes room on a full server.
func (s Stream) writeError(ctx context.Context, err error) error {
	switch err = fmt.Errorf("%s: %w", s.Name, err); {
	case refusedWith(err, stepTooLarge):
		return Final(fmt.Errorf("%w; raise the server's max_msgs for a batch to %d", err, MostMessages))
	case errors.Is(err, nats.ErrMaxPayload) && s.Conn.IsConnected(), refusedWith(err, messageTooLarge, streamSealed, noLimitsForTier, atomicDisabled):
		return Final(err)
	case refusedWith(err, accountFull, serverFull):
		if s.reserve != nil {
			s.reserve.release(ctx)
		}
		return fullError(err)
	}
	return err
}
