"""The app: the whole job in a browser. It works nothing out itself."""
