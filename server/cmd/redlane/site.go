package main

import "github.com/spf13/cobra"

func siteCommand() *cobra.Command {
	return &cobra.Command{Use: "site"}
}
