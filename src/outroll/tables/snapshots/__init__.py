"""From a list of orders to a table of customers, each described only by what came before."""
