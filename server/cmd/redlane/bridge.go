package main

import "github.com/spf13/cobra"

func bridgeCommand() *cobra.Command {
	return &cobra.Command{Use: "bridge"}
}
