"""The public face: what `import outroll` offers."""
