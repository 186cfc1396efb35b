name: HACS

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  hacs:
    runs-on: ubuntu-latest
    steps:
      - uses: hacs/action@main
        with:
          category: integration
