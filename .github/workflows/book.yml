# Publishing needs Settings > Pages > Source set to "GitHub Actions".
name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    env:
      UV_PYTHON: ${{ matrix.python }}
      CHROMIUM: /usr/bin/google-chrome # comes with the runner
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make test
      - if: matrix.python == '3.13'
        run: make test-colab
      # From the runs that were just tested. `make test` skips a chapter whose weights
      # cannot be downloaded, and such a book must not replace the published one.
      - if: matrix.python == '3.11'
        run: .venv/bin/course build --pdf --slides ${{ github.ref == 'refs/heads/main' && '--complete' || '' }}
      - if: matrix.python == '3.11'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - if: matrix.python == '3.11'
        uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: |
            _build/html/_sources/**/*.ipynb
            _build/html/_sources/data/**/*
          if-no-files-found: error

  # Colab opens notebooks from a branch, so they are pushed before the buttons go live.
  # This is the only job that may write to the repository, and it runs none of its code.
  notebooks:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - if: ${{ !github.event.repository.private }} # whose book has no buttons
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git init --quiet
          git add .
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --quiet -m "Build the notebooks of $GITHUB_SHA"
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" HEAD:refs/heads/built-notebooks

  publish:
    if: github.ref == 'refs/heads/main'
    needs: notebooks
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
