from pathlib import Path
from string import Template

from . import boosted, cited, polytope

here = Path(__file__).parent
docs = here.parents[1] / "docs"
polytope.draw(docs / "images")
cited.draw(docs / "images")
page = Template((here / "page.md").read_text("utf-8")).substitute(
    boosted="\n\n".join(boosted.sections()), polytope=polytope.accuracy_table(), **cited.tables()
)
(docs / "papers.md").write_text(page, "utf-8")
print(f"Wrote {docs / 'papers.md'}")
