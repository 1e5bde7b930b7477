// Package curvet connects to curvet, the signing and authentication service. Hand the connection
// to the generated clients of package curvetv1.
package curvet

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

// Config says how to reach a server. The zero value takes everything from the environment.
type Config struct {
	// Server is HOST:PORT, by default CURVET_SERVER. It uses TLS unless the host is loopback and
	// no TLS setting is given; grpcs:// or grpc:// before it chooses.
	Server string
	// Token is an API token. Without it, TokenFile or Role, CURVET_TOKEN or CURVET_TOKEN_FILE is used.
	Token string
	// TokenFile holds a token. It is read for each call, so it may be replaced.
	TokenFile string
	// Role, in place of a token, makes the connection log in as that workload, and again before
	// each token ends. Without Token or TokenFile, its default is CURVET_ROLE.
	Role string
	// JWTFile holds the platform's JWT for Role, and is read for each login. Its default is
	// CURVET_JWT_FILE.
	JWTFile string
	// TLS by default trusts the CAs in CURVET_CA_FILE, or else the system's.
	TLS *tls.Config
	// Timeout bounds all attempts of a unary call whose context has no deadline. Zero means 30 s.
	Timeout time.Duration
	// Attempts is the most times that a call is sent. Zero means 5.
	Attempts int

	workload *workload // nil without a role
}

var addressPattern = regexp.MustCompile(`^(?:(grpcs?)://)?((?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):\d{1,5})$`)

// Dial returns a connection that adds the token, a deadline and safe retries to each call, and
// whose calls fail with an [*Error]. It connects on first use, and goroutines may share it.
func Dial(config Config, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	match := addressPattern.FindStringSubmatch(config.Server)
	if match == nil {
		return nil, errors.New("curvet: Server, or CURVET_SERVER, must be [grpc://|grpcs://]HOST:PORT")
	}
	scheme, address, host := match[1], match[2], match[3]+match[4]
	if scheme == "grpc" && config.TLS != nil {
		return nil, errors.New("curvet: grpc:// turns TLS off, but a TLS setting is given")
	}

	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = firstBackoff, longestBackoff
	own := []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(config.call),
		grpc.WithChainStreamInterceptor(config.stream),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		// Gives up on a silent connection in time to retry. The server allows a ping every 5 s.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithDisableServiceConfig(), // DNS must not add a retry policy.
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig":[{"round_robin":{}}]}`),
	}
	loopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if scheme == "grpc" && config.Role != "" && !loopback {
		return nil, errors.New("curvet: a JWT is sent to another host only with TLS")
	}
	if scheme == "grpc" || (scheme == "" && config.TLS == nil && loopback) {
		// A proxy named by the environment would see the token.
		own = append(own, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	} else {
		own = append(own, grpc.WithTransportCredentials(credentials.NewTLS(config.TLS)))
	}
	return grpc.NewClient("dns:///"+address, append(own, options...)...)
}

// complete fills in the defaults, and checks what can be checked without a server.
func (c *Config) complete() error {
	c.Server = cmp.Or(c.Server, os.Getenv("CURVET_SERVER"))
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.Attempts = cmp.Or(c.Attempts, 5)
	if c.Timeout < 0 || c.Attempts < 0 {
		return errors.New("curvet: Timeout and Attempts may not be negative")
	}
	if c.Token+c.TokenFile == "" {
		if c.Role+c.JWTFile == "" {
			c.Token, c.TokenFile = os.Getenv("CURVET_TOKEN"), os.Getenv("CURVET_TOKEN_FILE")
		}
		c.Role = cmp.Or(c.Role, os.Getenv("CURVET_ROLE"))
		c.JWTFile = cmp.Or(c.JWTFile, os.Getenv("CURVET_JWT_FILE"))
	}
	if c.Role != "" && c.Token+c.TokenFile != "" {
		return errors.New("curvet: give a role or a token, not both")
	}
	if (c.Role == "") != (c.JWTFile == "") {
		return errors.New("curvet: Role and JWTFile, or CURVET_ROLE and CURVET_JWT_FILE, go together")
	}
	if strings.HasPrefix(c.JWTFile, "eyJ") { // A JWT starts so, and the error of a missing file shows it.
		return errors.New("curvet: JWTFile, or CURVET_JWT_FILE, takes a path, not the JWT itself")
	}
	if c.Token != "" && c.TokenFile != "" {
		return errors.New("curvet: give a token or a token file, not both")
	}
	if file := os.Getenv("CURVET_CA_FILE"); c.TLS == nil && file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("curvet: %w", err)
		}
		c.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if !c.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("curvet: %s holds no PEM certificate", file)
		}
	}
	if c.Role != "" {
		c.workload = &workload{role: c.Role, jwtFile: c.JWTFile}
		_, err := readToken(c.JWTFile)
		return err
	}
	_, err := c.ownToken()
	return err
}

// stream adds the token to a stream, which has no default deadline and is never retried.
func (c *Config) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, path string,
	open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	token, workload, err := c.credential(ctx, conn, findMethod(path), true)
	if err != nil {
		return nil, err
	}
	stream, err := open(bearing(ctx, token), desc, conn, path, options...)
	if err != nil {
		return nil, explain(err)
	}
	return explainedStream{stream, token, workload}, nil
}

type explainedStream struct {
	grpc.ClientStream
	token    string
	workload *workload
}

func (s explainedStream) SendMsg(m any) error { return explain(s.ClientStream.SendMsg(m)) }

func (s explainedStream) RecvMsg(m any) error {
	err := explain(s.ClientStream.RecvMsg(m))
	if !s.workload.forgetIfRefused(s.token, err) {
		return err
	}
	// As after a lost connection, the caller need only open the stream again.
	ended := status.Convert(err).Proto()
	ended.Code = int32(codes.Unavailable)
	return explain(status.ErrorProto(ended))
}
