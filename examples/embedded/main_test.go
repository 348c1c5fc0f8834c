package main

func Example() {
	main()
	// Output: pump has been silent since 12:00:10
}
