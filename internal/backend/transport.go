package backend

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/toolcat-dev/toolcat/internal/egress"
	"github.com/toolcat-dev/toolcat/internal/version"
	"github.com/toolcat-dev/toolcat/internal/wire"
)

const (
	// What follows an answer on its stream is read for this long, and this far, to save the connection.
	drainTime  = time.Second
	drainBytes = 64 << 10
)

var userAgent = "toolcat/" + version.Version

// response is an answer whose headers have been read. Reading it gives the body.
type response struct {
	message *fasthttp.Response
	pool    *connPool
	conn    *conn
	// detach stops the context from closing the connection, and reports whether it had not yet.
	detach func() bool
	ended  bool
}

// newRequest starts a request to the backend. The target is a path and a query, both escaped.
func (c *Client) newRequest(method, target string) *fasthttp.Request {
	request := fasthttp.AcquireRequest()
	request.Header.SetMethod(method)
	// Set on the header, the target goes out as it is: the library would normalize a parsed one.
	request.Header.SetRequestURI(target)
	request.Header.SetHost(c.url.Host)
	request.Header.SetUserAgent(userAgent)
	request.Header.SetNoDefaultContentType(true)
	return request
}

// send makes a request and follows the redirects that are safe. It never repeats one that may have run.
func (c *Client) send(ctx context.Context, request *fasthttp.Request, who Identity) (*response, error) {
	for redirects := 0; ; redirects++ {
		answer, err := c.roundTrip(ctx, request)
		if err != nil {
			return nil, err
		}
		status := answer.status()
		if status == http.StatusUnauthorized {
			c.credentials.Rejected(who.Caller)
		}
		if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
			return answer, nil
		}
		location := answer.header("Location")
		answer.close()
		from, err := c.url.Parse(string(request.Header.RequestURI()))
		if err == nil {
			from, err = egress.Redirect(from, status, location)
		}
		if err != nil || redirects == egress.MaxRedirects {
			return nil, &Failure{Reason: ReasonStatus, Message: "the backend redirected the request to another origin, or too often"}
		}
		request.Header.SetRequestURI(from.RequestURI())
	}
}

func (c *Client) roundTrip(ctx context.Context, request *fasthttp.Request) (*response, error) {
	link, err := c.conns.get(ctx)
	if errors.Is(ctx.Err(), context.Canceled) && err != nil {
		return nil, interrupted(ctx, err)
	} else if err != nil {
		return nil, unreachable(err)
	}
	answer := &response{message: fasthttp.AcquireResponse(), pool: c.conns, conn: link}
	answer.detach = context.AfterFunc(ctx, func() { _ = link.Close() })
	answer.message.StreamBody, answer.message.SkipBody = true, request.Header.IsHead()
	answer.message.Header.SetNoDefaultContentType(true)

	if err = request.Write(link.writer); err == nil {
		err = link.writer.Flush()
	}
	if err != nil {
		// A server may refuse a large body, and close, before it has read it. Its answer says why.
		defer answer.message.SetConnectionClose()
		_ = link.SetReadDeadline(time.Now().Add(drainTime))
	}
	if err := answer.message.ReadLimitBody(link.reader, 0); err != nil {
		answer.detach()
		_ = link.Close()
		return nil, interrupted(ctx, err)
	}
	answer.ended = answer.message.BodyStream() == nil || answer.message.Header.ContentLength() == 0
	return answer, nil
}

func (r *response) status() int { return r.message.StatusCode() }

func (r *response) succeeded() bool { return r.status()/100 == 2 }

func (r *response) header(name string) string { return string(r.message.Header.Peek(name)) }

func (r *response) isStream() bool {
	mediaType, _, _ := bytes.Cut(r.message.Header.ContentType(), []byte(";"))
	return bytes.EqualFold(bytes.TrimSpace(mediaType), []byte(wire.MediaSSE))
}

func (r *response) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.message.BodyStream().Read(p)
	r.ended = errors.Is(err, io.EOF)
	return n, err
}

// content returns the body without its compression, and its length where that is known.
func (r *response) content() (body io.Reader, length int, err error) {
	if r.ended {
		return r, 0, nil
	}
	switch strings.ToLower(string(r.message.Header.ContentEncoding())) {
	case "", "identity":
		return r, r.message.Header.ContentLength(), nil
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(r)
	case "deflate":
		body, err = zlib.NewReader(r)
	default:
		err = errors.New("unknown content encoding")
	}
	if err != nil {
		return nil, 0, &Failure{Reason: ReasonMalformed, Message: "the request was sent, but the backend's answer is not compressed as it says, with gzip or deflate"}
	}
	return body, -1, nil
}

// readAll reads the body into buffer. A compressed one counts at its full size.
func (r *response) readAll(ctx context.Context, buffer *wire.Buffer, limit int) error {
	body, length, err := r.content()
	if err != nil {
		return err
	}
	if err := buffer.ReadAll(body, length, limit); err != nil {
		return interrupted(ctx, err)
	}
	return nil
}

// close ends the exchange. With a body unread it drops the connection, which cancels the request.
func (r *response) close() {
	if r.detach() && r.ended && !r.message.ConnectionClose() {
		r.pool.put(r.conn, r.idleLimit())
	} else {
		_ = r.conn.Close()
	}
	fasthttp.ReleaseResponse(r.message)
}

// finish ends an exchange that has been answered, and saves the connection if its stream ends soon.
func (r *response) finish() {
	if r.ended || !r.detach() {
		r.close()
		return
	}
	r.detach = time.AfterFunc(drainTime, func() { _ = r.conn.Close() }).Stop
	go func() {
		_, _ = io.CopyN(io.Discard, r, drainBytes)
		r.close()
	}()
}

// idleLimit follows the server's own word on how long it keeps a connection.
func (r *response) idleLimit() time.Duration {
	hint, _, _ := bytes.Cut(r.message.Header.Peek("Keep-Alive"), []byte(","))
	if digits, ok := bytes.CutPrefix(hint, []byte("timeout=")); ok {
		if seconds, err := strconv.ParseUint(string(digits), 10, 16); err == nil {
			return min(time.Duration(seconds)*time.Second*4/5, tlsIdleLimit)
		}
	}
	return r.pool.idleLimit
}
