name: Release

on:
  release:
    types: [published]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package --version "$TAG" --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: gh release upload "$TAG" dist/ai_pool.zip --clobber
