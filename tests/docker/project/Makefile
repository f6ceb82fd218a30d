test: confined work wait

confined work flood wait:
	@sh session.sh $@

.PHONY: test confined work flood wait
