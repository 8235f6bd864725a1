"""Features that the ensemble works out from the encoded ones, and the search for them."""
