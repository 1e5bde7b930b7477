package curvet_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"curvet"
	pb "curvet/curvetv1"
)

// platform trades each JWT for a token of the same text, which takes it a second. Its clock is
// decades behind. It refuses the JWT "stale", and the token "ended".
type platform struct {
	pb.UnimplementedWorkloadServiceServer
	pb.UnimplementedAdminServiceServer
	conn *grpc.ClientConn
	file string

	mutex  sync.Mutex
	logins []string
}

func (p *platform) Login(_ context.Context, request *pb.LoginRequest) (*pb.LoginResponse, error) {
	p.mutex.Lock()
	p.logins = append(p.logins, request.Jwt)
	p.mutex.Unlock()
	time.Sleep(time.Second)
	if request.Role != "shop" || request.Jwt == "stale" {
		return nil, refusal(codes.Unauthenticated, "JWT_REFUSED", 0)
	}
	return &pb.LoginResponse{
		Secret: request.Jwt, ExpireTime: &timestamppb.Timestamp{}, Lifetime: durationpb.New(1000 * time.Second),
	}, nil
}

func (p *platform) CreateToken(ctx context.Context, _ *pb.CreateTokenRequest) (*pb.CreateTokenResponse, error) {
	token := strings.TrimPrefix(metadata.ValueFromIncomingContext(ctx, "authorization")[0], "Bearer ")
	if token == "ended" {
		return nil, refusal(codes.Unauthenticated, "TOKEN_EXPIRED", 0)
	}
	return &pb.CreateTokenResponse{Secret: token}, nil
}

func (p *platform) write(jwt string) { must(0, os.WriteFile(p.file, []byte(jwt), 0o600)) }

// outcome is the token that a call was sent with, or the reason of its failure.
func (p *platform) outcome(ctx context.Context) string {
	response, err := pb.NewAdminServiceClient(p.conn).CreateToken(ctx, &pb.CreateTokenRequest{})
	return response.GetSecret() + curvet.Reason(err)
}

func (p *platform) seen() string {
	synctest.Wait()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return strings.Join(p.logins, " ")
}

// onPlatform runs a test by a fake clock.
func onPlatform(t *testing.T, jwt string, test func(*testing.T, *platform)) {
	t.Setenv("CURVET_CA_FILE", "")
	synctest.Test(t, func(t *testing.T) {
		p := &platform{file: filepath.Join(t.TempDir(), "jwt")}
		p.write(jwt)
		listener, server := bufconn.Listen(1<<16), grpc.NewServer()
		pb.RegisterWorkloadServiceServer(server, p)
		pb.RegisterAdminServiceServer(server, p)
		go server.Serve(listener)
		defer server.Stop()
		p.conn = must(curvet.Dial(curvet.Config{Server: "127.0.0.1:1", Role: "shop", JWTFile: p.file, Attempts: 1},
			grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return listener.Dial() })))
		defer p.conn.Close()
		test(t, p)
	})
}

func TestCallsShareALoginThatOutlastsItsFirstCaller(t *testing.T) {
	onPlatform(t, "\ufeffa\r\n", func(t *testing.T, p *platform) {
		brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		expect(t, p.outcome(brief), "TIMEOUT")
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { expect(t, p.outcome(t.Context()), "a") })
		}
		calls.Wait()
		expect(t, p.seen(), "a")
	})
}

func TestRenewal(t *testing.T) {
	onPlatform(t, "a", func(t *testing.T, p *platform) {
		for _, step := range []struct {
			pause                time.Duration
			jwt, outcome, logins string
		}{
			{0, "a", "a", "a"},
			{490, "b", "a", "a"},
			{20, "b", "a", "a b"}, // The call does not wait for the renewal.
			{2, "b", "b", "a b"},
			{600, "stale", "b", "a b stale"},
			{100, "stale", "b", "a b stale"},
			{400, "stale", "JWT_REFUSED", "a b stale stale"},
			{0, "c", "c", "a b stale stale c"},
		} {
			time.Sleep(step.pause * time.Second)
			p.write(step.jwt)
			expect(t, p.outcome(t.Context()), step.outcome)
			expect(t, p.seen(), step.logins)
		}
	})
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	onPlatform(t, "ended", func(t *testing.T, p *platform) {
		expect(t, p.outcome(curvet.WithToken(t.Context(), "ended")), "TOKEN_EXPIRED")
		expect(t, p.seen(), "")
		expect(t, p.outcome(t.Context()), "TOKEN_EXPIRED")
		expect(t, p.seen(), "ended ended")
		p.write("a")
		expect(t, p.outcome(t.Context()), "a")
		expect(t, p.seen(), "ended ended a")
	})
}

func TestBadRoles(t *testing.T) {
	t.Setenv("CURVET_CA_FILE", "")
	file := filepath.Join(t.TempDir(), "jwt")
	must(0, os.WriteFile(file, []byte("a"), 0o600))
	refuses := func(config curvet.Config, cause string) {
		t.Helper()
		if _, err := curvet.Dial(config); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
	const server = "127.0.0.1:1"
	refuses(curvet.Config{Server: server, Role: "shop", JWTFile: file, Token: "t"}, "not both")
	refuses(curvet.Config{Server: server, Role: "shop"}, "go together")
	refuses(curvet.Config{Server: server, JWTFile: file}, "go together")
	refuses(curvet.Config{Server: server, Role: "shop", JWTFile: "eyJhbGci.e30.c2ln"}, "not the JWT itself")
	refuses(curvet.Config{Server: "grpc://curvet.invalid:1", Role: "shop", JWTFile: file}, "only with TLS")
	t.Setenv("CURVET_ROLE", "shop")
	t.Setenv("CURVET_JWT_FILE", file)
	t.Setenv("CURVET_TOKEN", "t")
	refuses(curvet.Config{Server: server}, "not both")
	dial(t, curvet.Config{Server: server, Role: "shop"})
	dial(t, curvet.Config{Server: server, Token: "u"})
}
