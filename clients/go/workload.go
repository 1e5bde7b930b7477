package curvet

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"curvet/curvetv1"
)

// workload is the token of a role, which goroutines share.
type workload struct {
	role, jwtFile string

	mutex        sync.Mutex
	secret       string
	renewal, end time.Time
	login        *login // nil unless one is under way
}

type login struct {
	done chan struct{}
	err  error
}

// token waits for a renewal only if the token has ended, or a fresh one is preferred.
func (w *workload) token(ctx context.Context, conn *grpc.ClientConn, fresh bool) (string, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := time.Now()
	if now.Before(w.renewal) {
		return w.secret, nil
	}
	if w.login == nil {
		w.login = &login{done: make(chan struct{})}
		go w.renew(conn) // It outlasts a caller who gives up, since others may be waiting.
	}
	if now.Before(w.end) && !fresh {
		return w.secret, nil
	}

	login := w.login
	var err error
	w.mutex.Unlock()
	select {
	case <-login.done:
		err = login.err
	case <-ctx.Done():
		err = explain(status.FromContextError(ctx.Err()).Err())
	}
	w.mutex.Lock()
	if err != nil && !time.Now().Before(w.end) {
		return "", err
	}
	return w.secret, nil
}

func (w *workload) renew(conn *grpc.ClientConn) {
	start := time.Now()
	var response *curvetv1.LoginResponse
	jwt, err := readToken(w.jwtFile)
	if err == nil {
		request := &curvetv1.LoginRequest{Role: w.role, Jwt: jwt}
		response, err = curvetv1.NewWorkloadServiceClient(conn).Login(context.Background(), request)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err == nil {
		w.secret, w.end = response.Secret, start.Add(response.Lifetime.AsDuration())
	}
	// After a failure too, so that the tries come closer together as the end nears.
	w.renewal = time.Now().Add(time.Until(w.end) / 2)
	w.login.err = err
	close(w.login.done)
	w.login = nil
}

// forgetIfRefused says whether err is the server's refusal of the token. A nil workload has none.
func (w *workload) forgetIfRefused(secret string, err error) bool {
	var failure *Error
	if w == nil || !errors.As(err, &failure) || failure.Code != codes.Unauthenticated {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if secret == w.secret {
		w.renewal, w.end = time.Time{}, time.Time{}
	}
	return true
}
