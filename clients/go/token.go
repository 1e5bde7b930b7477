package curvet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

type tokenKey struct{}

// WithToken makes calls send this token, such as a user's login token, in place of the
// connection's.
func WithToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

// A token is ASCII, so dropping these decodes UTF-8 and UTF-16, with or without a byte order mark.
var encodingMarks = strings.NewReplacer("\xef\xbb\xbf", "", "\xff\xfe", "", "\xfe\xff", "", "\x00", "")

func readToken(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("curvet: %w", err)
	}
	return checked(encodingMarks.Replace(string(data)))
}

func (c *Config) ownToken() (string, error) {
	if c.TokenFile != "" {
		return readToken(c.TokenFile)
	}
	if c.Token == "" {
		return "", nil
	}
	return checked(c.Token)
}

func checked(token string) (string, error) {
	token = strings.Trim(strings.TrimSpace(token), `"'`)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < '!' || r > '~' }) {
		return "", errors.New("curvet: a token must be one word of ASCII characters")
	}
	return token, nil
}

// credential returns the token for a call, if it has one, and the workload if the token is its own.
func (c *Config) credential(ctx context.Context, conn *grpc.ClientConn, m method, fresh bool) (string, *workload, error) {
	token, given := ctx.Value(tokenKey{}).(string)
	var err error
	switch {
	case m.action == "anonymous":
		return "", nil, nil
	case given:
		token, err = checked(token)
	case c.workload != nil:
		token, err = c.workload.token(ctx, conn, fresh)
		return token, c.workload, err
	default:
		token, err = c.ownToken()
	}
	return token, nil, err
}

func bearing(ctx context.Context, token string) context.Context {
	if token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}
