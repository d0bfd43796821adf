"""Icons and the style sheet, which ship as `advisor.resources`."""
