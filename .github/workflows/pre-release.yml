# A pool leans on the chat log's internals, so a change there should show before it is released.
name: Home Assistant pre-release

on:
  schedule:
    - cron: "17 5 * * 5"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: sudo apt-get update && sudo apt-get install --yes ffmpeg
      - run: scripts/test --newest
