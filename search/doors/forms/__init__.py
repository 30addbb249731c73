"""Forms that the pages and the admin site share. The API's own functions validate and save them."""
