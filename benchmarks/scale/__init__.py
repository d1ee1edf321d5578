"""Every command as a whole process, on small and on very large inputs."""
