# build.py gathers the pages, and adds their order from the README's table.
site_name: Halogen
use_directory_urls: false
strict: true
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.top, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: deep purple
      toggle: { icon: material/weather-night, name: Dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: deep purple
      toggle: { icon: material/weather-sunny, name: Light }
extra:
  generator: false
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/name:build.slug
