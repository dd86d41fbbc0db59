"""Network × protocols → readings. All the vector code lives here."""
