// Package relay puts one message into an existing Claude Code or Codex conversation and returns one reply.
//
// It never sends twice. Every outcome is a [Result], whose [Delivery] says whether it is safe to send again.
package relay
