"""What a URL answers: `get(url)`, for a built folder and for the live site."""
