<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="8.36.1">
<file name="/shop/Clean.java">
</file>
</checkstyle>
