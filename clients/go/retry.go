package curvet

import (
	"context"
	"crypto/rand"
	"errors"
	jitter "math/rand/v2"
	"regexp"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"curvet/curvetv1"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 5 * time.Second
)

// The actions that change nothing. clients/python/src/curvet/_methods.py has the same list.
var pureAction = regexp.MustCompile(`\.read$|^curves\.|^keys\.(sign|verify|agree|encrypt|decrypt|rewrap|mac)$|^sessions\.introspect$`)

// method is what the .proto files say about a method; the zero value for one that they lack.
type method struct {
	path      string
	action    string
	requestID protoreflect.FieldDescriptor // nil if the request has none
}

func findMethod(path string) method {
	name := strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", ".")
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	descriptor, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return method{}
	}
	return method{
		path:      path,
		action:    proto.GetExtension(descriptor.Options(), curvetv1.E_Permission).(string),
		requestID: descriptor.Input().Fields().ByName("request_id"),
	}
}

func (m method) mayRetry(e *Error) bool {
	if e.Reason == "RATE_LIMITED" || e.Reason == "QUEUE_FULL" { // The server did nothing.
		return true
	}
	// A login whose reply is lost only leaves a token that nobody has.
	login := m.path == curvetv1.WorkloadService_Login_FullMethodName
	// gRPC cancels a call that reaches a server just as it stops.
	lost := e.Code == codes.Unavailable || e.Code == codes.Canceled
	return lost && (m.requestID != nil || login || pureAction.MatchString(m.action))
}

// withRequestID leaves the caller's message as it is, since they may send it again on purpose.
func (m method) withRequestID(request any) any {
	message, ok := request.(proto.Message)
	if !ok || m.requestID == nil || !message.ProtoReflect().IsValid() || message.ProtoReflect().Has(m.requestID) {
		return request
	}
	message = proto.Clone(message)
	message.ProtoReflect().Set(m.requestID, protoreflect.ValueOfString(rand.Text()))
	return message
}

func (c *Config) call(ctx context.Context, path string, request, response any, conn *grpc.ClientConn,
	send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	m := findMethod(path)
	request = m.withRequestID(request)
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(c.Timeout)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	token, workload, err := c.credential(ctx, conn, m, false)
	if err != nil {
		return err
	}

	mayLogIn := true
	for attempt, backoff := 1, firstBackoff; ; attempt, backoff = attempt+1, min(2*backoff, longestBackoff) {
		err := explain(send(bearing(ctx, token), path, request, response, conn, options...))
		if workload.forgetIfRefused(token, err) && mayLogIn { // The server did nothing.
			mayLogIn = false
			if token, err = workload.token(ctx, conn, false); err != nil {
				return err
			}
			err = explain(send(bearing(ctx, token), path, request, response, conn, options...))
		}
		var failure *Error
		if !errors.As(err, &failure) || attempt == c.Attempts || !m.mayRetry(failure) {
			return err
		}
		wait := failure.RetryAfter + backoff/2 + jitter.N(backoff)
		if wait >= time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return explain(status.FromContextError(ctx.Err()).Err())
		}
	}
}
