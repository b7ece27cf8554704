"""What the explorer shows of a finished run. All of it follows one `View`, so that it all agrees."""
