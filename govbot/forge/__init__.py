"""GitHub and Gitea, through PyGithub. Nothing outside this package sees more than plain data."""
