"""The tester panel."""
