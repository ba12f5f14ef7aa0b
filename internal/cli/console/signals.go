package console

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// Interruptible returns a context that ends where the program would have, so that it can clean up
// first. Until stop, a closed standard error does not end it either.
func Interruptible() (ctx context.Context, stop func()) {
	// Asking for a signal would undo nohup.
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, hangUp}, signal.Ignored)
	ctx, cancel := signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
	pipe := make(chan os.Signal, 1)
	signal.Notify(pipe, brokenPipe)
	return ctx, func() {
		signal.Stop(pipe)
		cancel()
	}
}
