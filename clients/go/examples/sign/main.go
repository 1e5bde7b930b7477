// Signs and verifies on the server that the environment names, with its role or token.
package main

import (
	"context"
	"fmt"
	"log"

	"curvet"
	"curvet/curvetv1"
)

func main() {
	conn, err := curvet.Dial(curvet.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	ctx := context.Background()
	keys, signing := curvetv1.NewKeyServiceClient(conn), curvetv1.NewSigningServiceClient(conn)

	_, err = keys.CreateKey(ctx, &curvetv1.CreateKeyRequest{Name: "orders", Algorithm: "ed25519"})
	if err != nil && curvet.Reason(err) != "KEY_EXISTS" {
		log.Fatal(err)
	}

	order := []byte("Pay Ada 10 coins.")
	signed, err := signing.Sign(ctx, &curvetv1.SignRequest{
		Key: "orders", Input: &curvetv1.SignRequest_Message{Message: order},
	})
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := signing.Verify(ctx, &curvetv1.VerifyRequest{
		Key: "orders", Input: &curvetv1.VerifyRequest_Message{Message: order}, Signature: signed.Signature,
	})
	if err != nil {
		log.Fatal(err)
	}
	if !verdict.Valid {
		log.Fatal(verdict.Reason)
	}
	fmt.Printf("%x valid\n", signed.Signature)
}
