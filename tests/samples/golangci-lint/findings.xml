<?xml version="1.0" encoding="UTF-8"?>

<checkstyle version="5.0">
  <file name="app/app.go">
    <error column="2" line="6" message="ineffectual assignment to a" severity="error" source="ineffassign"></error>
    <error column="6" line="3" message="func unused is unused" severity="error" source="unused"></error>
  </file>
</checkstyle>
