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
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// Config says how to reach a server. The zero value takes everything from the environment.
type Config struct {
	// Server is HOST:PORT, by default CURVET_SERVER. It uses TLS unless the host is loopback and
	// no TLS setting is given; grpcs:// or grpc:// before it chooses.
	Server string
	// Token is an API token. Without it or TokenFile, CURVET_TOKEN or CURVET_TOKEN_FILE is used.
	Token string
	// TokenFile holds a token. It is read for each call, so it may be replaced.
	TokenFile string
	// TLS by default trusts the CAs in CURVET_CA_FILE, or else the system's.
	TLS *tls.Config
	// Timeout bounds all attempts of a unary call whose context has no deadline. Zero means 30 s.
	Timeout time.Duration
	// Attempts is the most times that a call is sent. Zero means 5.
	Attempts int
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
	if c.Token == "" && c.TokenFile == "" {
		c.Token, c.TokenFile = os.Getenv("CURVET_TOKEN"), os.Getenv("CURVET_TOKEN_FILE")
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
	_, err := c.tokenFor(context.Background())
	return err
}

// stream adds the token to a stream, which has no default deadline and is never retried.
func (c *Config) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, path string,
	open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, err := c.authorize(ctx, findMethod(path))
	if err != nil {
		return nil, err
	}
	stream, err := open(ctx, desc, conn, path, options...)
	if err != nil {
		return nil, explain(err)
	}
	return explainedStream{stream}, nil
}

type explainedStream struct{ grpc.ClientStream }

func (s explainedStream) SendMsg(m any) error { return explain(s.ClientStream.SendMsg(m)) }
func (s explainedStream) RecvMsg(m any) error { return explain(s.ClientStream.RecvMsg(m)) }
