package main

import (
	"fmt"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"redlane/server/site"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the site"}
	addr := cmd.Flags().String("addr", "127.0.0.1:8080", "address to listen on")
	cmd.Flags().String("data", "", "folder for rooms")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := net.Listen("tcp", *addr)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
		go func() { <-cmd.Context().Done(); listener.Close() }()
		return http.Serve(listener, site.Handler())
	}
	return cmd
}
