package curvet_test

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"curvet"
	pb "curvet/curvetv1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func dial(t *testing.T, config curvet.Config) *grpc.ClientConn {
	conn := must(curvet.Dial(config))
	t.Cleanup(func() { conn.Close() })
	return conn
}

func refusal(code codes.Code, reason string, delay time.Duration) error {
	return must(status.New(code, "scripted").WithDetails(
		&errdetails.ErrorInfo{Reason: reason}, &errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})).Err()
}

var stopping = refusal(codes.Unavailable, "STOPPING", 0)

type arrival struct {
	token, requestID string
	left             time.Duration
}

// scripted answers any method with each failure in turn, and then with an empty response.
func scripted(t *testing.T, config curvet.Config, failures ...error) (*grpc.ClientConn, func() []arrival) {
	var mutex sync.Mutex
	var seen []arrival
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		var request pb.CreateKeyRequest
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		token := strings.Join(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), ",")
		deadline, _ := stream.Context().Deadline()
		mutex.Lock()
		defer mutex.Unlock()
		seen = append(seen, arrival{token, request.RequestId, time.Until(deadline)})
		if len(seen) <= len(failures) {
			return failures[len(seen)-1]
		}
		return stream.SendMsg(&pb.CreateKeyResponse{})
	}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	t.Setenv("CURVET_CA_FILE", "")
	config.Server = listener.Addr().String()
	if config.TokenFile == "" {
		config.Token = cmp.Or(config.Token, "secret")
	}
	return dial(t, config), func() []arrival {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(seen)
	}
}

func invoke(ctx context.Context, conn *grpc.ClientConn, method string) error {
	return conn.Invoke(ctx, "/curvet.v1."+method, &pb.CreateKeyRequest{}, &pb.CreateKeyResponse{})
}

func TestOnlySafeCallsAreRetried(t *testing.T) {
	for _, c := range []struct {
		method   string
		failures []error
		reason   string
		arrivals int
	}{
		{"SigningService/Sign", []error{stopping}, "", 2},
		{"KeyService/GetKey", []error{stopping, stopping}, "STOPPING", 2},
		{"AdminService/CreateTicket", []error{stopping}, "STOPPING", 1},
		{"OprfService/Evaluate", []error{stopping}, "STOPPING", 1},
		{"PasswordService/FinishLogin", []error{stopping}, "STOPPING", 1},
		{"AdminService/CreateTicket", []error{refusal(codes.ResourceExhausted, "QUEUE_FULL", 0)}, "", 2},
		{"SigningService/Sign", []error{refusal(codes.ResourceExhausted, "RATE_LIMITED", time.Hour)}, "RATE_LIMITED", 1},
		{"SigningService/Sign", []error{status.Error(codes.DataLoss, "")}, "DATA_LOSS", 1},
	} {
		t.Run(c.method, func(t *testing.T) {
			conn, seen := scripted(t, curvet.Config{Attempts: 2}, c.failures...)
			expect(t, curvet.Reason(invoke(t.Context(), conn, c.method)), c.reason)
			expect(t, len(seen()), c.arrivals)
		})
	}
}

func TestRetriesShareARequestIDAndADeadline(t *testing.T) {
	conn, seen := scripted(t, curvet.Config{}, refusal(codes.Unavailable, "STOPPING", 300*time.Millisecond))
	request := &pb.CreateKeyRequest{}
	for range 2 {
		must(pb.NewKeyServiceClient(conn).CreateKey(t.Context(), request))
	}
	calls := seen()
	expect(t, calls[0].requestID, calls[1].requestID)
	expect(t, calls[1].requestID == calls[2].requestID, false)
	expect(t, request.RequestId, "")
	expect(t, calls[1].left > 0 && calls[1].left < 29700*time.Millisecond, true)

	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	err := invoke(late, conn, "SigningService/Sign")
	expect(t, curvet.Reason(err), "TIMEOUT")
	expect(t, errors.Is(err, context.DeadlineExceeded), true)
}

func TestTokens(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	write := func(text string) { expect(t, os.WriteFile(file, []byte(text), 0o600), nil) }
	write("\ufeff'a'\r\n")
	conn, seen := scripted(t, curvet.Config{TokenFile: file})
	expect(t, invoke(t.Context(), conn, "SigningService/Sign"), nil)
	write("\xff\xfeb\x00\r\x00\n\x00")
	expect(t, invoke(t.Context(), conn, "SigningService/Sign"), nil)
	expect(t, invoke(curvet.WithToken(t.Context(), "c"), conn, "SigningService/Sign"), nil)
	expect(t, invoke(t.Context(), conn, "PasswordService/StartLogin"), nil)
	expect(t, invoke(curvet.WithToken(t.Context(), ""), conn, "SigningService/Sign") == nil, false)
	for i, want := range []string{"Bearer a", "Bearer b", "Bearer c", ""} {
		expect(t, seen()[i].token, want)
	}
}

func TestBadConfigs(t *testing.T) {
	for i, config := range []curvet.Config{
		{Server: "http://127.0.0.1:1"},
		{Server: "127.0.0.1"},
		{Server: "grpc://127.0.0.1:1", TLS: &tls.Config{}},
		{Server: "127.0.0.1:1", Token: "two words"},
		{Server: "127.0.0.1:1", Token: "a", TokenFile: "b"},
		{Server: "127.0.0.1:1", TokenFile: filepath.Join(t.TempDir(), "absent")},
		{Server: "127.0.0.1:1", Attempts: -1},
	} {
		if _, err := curvet.Dial(config); err == nil {
			t.Errorf("config %d was accepted", i)
		}
	}
}

func TestRealServer(t *testing.T) {
	if os.Getenv("CURVET_TEST_SERVER") == "" {
		t.Skip("./run test sdks starts a server for this")
	}
	ctx := t.Context()
	conn := dial(t, curvet.Config{Server: os.Getenv("CURVET_TEST_SERVER")})
	signing := pb.NewSigningServiceClient(conn)
	_, err := signing.Sign(ctx, &pb.SignRequest{Key: "go"})
	var failure *curvet.Error
	if !errors.As(err, &failure) {
		t.Fatal(err)
	}
	expect(t, failure.Reason+" "+failure.Field, "INVALID_FIELD message")
	expect(t, status.Code(err), codes.InvalidArgument)

	must(pb.NewKeyServiceClient(conn).CreateKey(ctx, &pb.CreateKeyRequest{Name: "go", Algorithm: "ed25519"}))
	stream := must(signing.SignStream(ctx))
	request := &pb.SignRequest{Key: "go", Input: &pb.SignRequest_Message{}}
	expect(t, stream.Send(&pb.SignStreamRequest{Request: request}), nil)
	expect(t, len(must(stream.Recv()).Result.GetResponse().Signature), 64)
	expect(t, stream.CloseSend(), nil)
	_, err = stream.Recv()
	expect(t, err, io.EOF)

	stream = must(signing.SignStream(curvet.WithToken(ctx, "wrong")))
	_ = stream.Send(&pb.SignStreamRequest{Request: request}) // The refusal comes from Recv.
	_, err = stream.Recv()
	expect(t, curvet.Reason(err), "TOKEN_INVALID")

	messages := pb.NewMessageServiceClient(conn)
	batch := must(must(messages.WatchMessages(ctx, &pb.WatchMessagesRequest{DeviceId: "lamp"})).Recv())
	expect(t, string(batch.Messages[0].Payload), "a reading")
	must(messages.SendMessage(ctx, &pb.SendMessageRequest{DeviceId: "lamp", Payload: []byte("from Go")}))
	mailbox := must(messages.ListMailbox(ctx, &pb.ListMailboxRequest{DeviceId: "lamp"})).Messages
	expect(t, string(mailbox[len(mailbox)-1].Payload), "from Go")

	// A stream that outlives its role's token can be opened again.
	messages = pb.NewMessageServiceClient(dial(t, curvet.Config{
		Server: os.Getenv("CURVET_TEST_SERVER"), Role: "backend", JWTFile: os.Getenv("CURVET_TEST_JWT_FILE"),
	}))
	watch := must(messages.WatchMessages(ctx, &pb.WatchMessagesRequest{}))
	must(watch.Recv())
	roles := pb.NewWorkloadServiceClient(conn)
	spec := must(roles.GetRole(ctx, &pb.GetRoleRequest{Name: "backend"})).Role.Spec
	must(roles.DeleteRole(ctx, &pb.DeleteRoleRequest{Name: "backend"}))
	must(roles.CreateRole(ctx, &pb.CreateRoleRequest{Name: "backend", Spec: spec}))
	for err = nil; err == nil; {
		_, err = watch.Recv()
	}
	expect(t, status.Code(err), codes.Unavailable)
	expect(t, curvet.Reason(err), "TOKEN_INVALID")
	batch = must(must(messages.WatchMessages(ctx, &pb.WatchMessagesRequest{})).Recv())
	expect(t, string(batch.Messages[0].Payload), "a reading")

	_, err = pb.NewKeyServiceClient(dial(t, curvet.Config{
		Server: os.Getenv("CURVET_TEST_SERVER"), TLS: &tls.Config{}, Attempts: 1, // trusts only the system's CAs
	})).ListKeys(ctx, &pb.ListKeysRequest{})
	expect(t, curvet.Reason(err), "NETWORK_ERROR")
}
