"""OpenAI's and Anthropic's APIs, and servers that speak them, through the providers' SDKs."""
