package main

func Example() {
	main()
	// Output:
	// ann moved 1106 km in 1h0m0s
	// cyd moved 1106 km in 2h0m0s
}
