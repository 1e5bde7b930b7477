package curvet

import (
	"context"
	"errors"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is a failed call. Branch on Reason, which is stable; Message is for people.
type Error struct {
	Code    codes.Code
	Reason  string
	Message string
	// Field is the request's field that is at fault, if one is.
	Field string
	// RetryAfter is how long the server asks the caller to wait, or zero.
	RetryAfter time.Duration

	status *status.Status
}

func (e *Error) Error() string { return "curvet: " + e.Reason + ": " + e.Message }

// GRPCStatus lets package status read the error.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Is matches the errors of package context.
func (e *Error) Is(target error) bool {
	return (target == context.DeadlineExceeded && e.Code == codes.DeadlineExceeded) ||
		(target == context.Canceled && e.Code == codes.Canceled)
}

// Reason returns the reason of the [*Error] in err's chain, or "" if there is none.
func Reason(err error) string {
	if e := (*Error)(nil); errors.As(err, &e) {
		return e.Reason
	}
	return ""
}

// explain turns a gRPC status into an *Error. It keeps nil, and the io.EOF that ends a stream.
func explain(err error) error {
	s, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	e := &Error{Code: s.Code(), Reason: code.Code(s.Code()).String(), Message: s.Message(), status: s}
	switch e.Code {
	case codes.Unavailable:
		e.Reason = "NETWORK_ERROR"
	case codes.DeadlineExceeded:
		e.Reason = "TIMEOUT"
	}
	for _, detail := range s.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			e.Reason, e.Field = detail.Reason, detail.Metadata["field"]
		case *errdetails.RetryInfo:
			e.RetryAfter = detail.RetryDelay.AsDuration()
		}
	}
	return e
}
