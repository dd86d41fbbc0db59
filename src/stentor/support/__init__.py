"""What every feature shares: settings, files, threads, run folders, jobs, and the kit for pages and plots."""
